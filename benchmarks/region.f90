subroutine fortran_region() bind(c)
  use perfscope
  call perfscope_begin_region("a literal name")
  call perfscope_end_region("a literal name")
end subroutine
