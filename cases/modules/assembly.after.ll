module asm ".local x"
!llvm.ident = !{!0}
!0 = !{!"a compiler"}
