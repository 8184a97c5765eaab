@own = global i32 0, align 32
@stated = global i32 0, align 4
@shared = weak_odr global i32 0, align 8
@copied = available_externally global i32 0, align 8
@packed = global i32 0, section "set", align 8
@lowered = global i32 0
@declared = external global i32, align 8
