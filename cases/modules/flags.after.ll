!llvm.module.flags = !{!5}
!5 = !{i32 8, !"PIC Level", i32 1}
