define internal void @f(i1 %x) memory(none) nounwind willreturn {
  ret void
}
define void @u() {
  call void @f(i1 false)
  call void @f(i1 false)
  ret void
}
