; Only the definition that is linked can be given more room, and only where padding does no harm.
; expect @own: proved
; expect @shared: refuted (another module)
; expect @copied: refuted (another module)
; expect @packed: refuted (padding)
; expect @lowered: refuted (count on)
; expect @declared: unknown
@own = global i32 0
@stated = global i32 0
@shared = weak_odr global i32 0, align 4
@copied = available_externally global i32 0, align 4
@packed = global i32 0, section "set", align 4
@lowered = global i32 0, align 8
@declared = external global i32, align 4
