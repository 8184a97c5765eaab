; What is not modelled must stay the same, unless it only describes the program.
; expect [module]: unknown (assembly)
module asm ".globl x"
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"Dwarf Version", i32 5}
