; A module flag is opaque.
; expect [module]: unknown (`PIC Level`)
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
