@ready = global i8 0
