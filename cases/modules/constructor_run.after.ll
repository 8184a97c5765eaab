@ready = global i8 1
