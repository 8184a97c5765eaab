; What the linker and the loader are told of a symbol.
; expect @hidden_away: refuted (may not find it)
; expect @droppable: refuted (may not find it)
; expect @firm: refuted (no other module may define it)
; expect @optional: refuted (must define it)
; expect @kept: proved
; expect @nameless: proved
; expect @shown: unknown
; expect @unexported: refuted (visibility)
; expect @near: unknown (another library)
; expect @per_thread: refuted (thread-local)
; expect @model: unknown (not modelled)
; expect @placed: refuted (section)
; expect @novel: unknown (from_a_later_release)
; expect @tagged: unknown (vcall_visibility)
!0 = !{i64 2}
@hidden_away = global i8 0
@droppable = weak_odr global i8 0
@firm = weak global i8 0
@optional = extern_weak global i8
@kept = linkonce_odr global i8 0
@nameless = internal global i8 0
@shown = internal global i8 0
@unexported = global i8 0
@near = external global i8
@per_thread = thread_local global i8 0
@model = thread_local global i8 0
@placed = global i8 0, section "fast"
@novel = global i8 0
@tagged = global i8 0
@described = global i8 0, !dbg !0
