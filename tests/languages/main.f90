! Fortran calls C, which calls C++, which calls Fortran.
program mixed
  use, intrinsic :: iso_fortran_env
  use perfscope
  implicit none
  interface
    subroutine assemble() bind(c)
    end subroutine
  end interface
  character(32) :: padded = "step"
  logical :: written
  integer :: i

  call perfscope_begin_region("warm-up")
  call perfscope_end_region("warm-up")
  call perfscope_reset()

  do i = 1, 3
    call perfscope_begin_region(padded)
    call assemble()
    call perfscope_end_region("step")
  end do

  call perfscope_set_metadata("f.int32", -4_int32)
  call perfscope_set_metadata("f.int64", 2_int64**40)
  call perfscope_set_metadata("f.real32", 0.5_real32)
  call perfscope_set_metadata("f.real64", 0.1_real64)
  call perfscope_set_metadata("f.logical  ", .true.)
  call perfscope_set_metadata("f.string", padded)
  call perfscope_flush(written)
  print "(l1)", written
end program

subroutine smooth() bind(c)
  use perfscope
  call perfscope_begin_region("smooth")
  call perfscope_end_region("smooth")
end subroutine
