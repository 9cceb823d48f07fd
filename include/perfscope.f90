! perfscope for Fortran 2003, over <perfscope.h>. Trailing blanks are no part of a name.
! It ships as source, because a compiled module suits only one compiler.

module perfscope
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: perfscope_begin_region, perfscope_end_region
  public :: perfscope_set_metadata, perfscope_reset, perfscope_flush

  interface perfscope_set_metadata
    module procedure set_int32, set_int64, set_float, set_double, set_logical, set_string
  end interface

  interface
    subroutine c_begin_region_n(name, length) bind(c, name="perfscope_begin_region_n")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine

    subroutine c_end_region_n(name, length) bind(c, name="perfscope_end_region_n")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine

    subroutine c_set_metadata_int(key, value) bind(c, name="perfscope_set_metadata_int")
      import
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int64_t), value :: value
    end subroutine

    subroutine c_set_metadata_double(key, value) bind(c, name="perfscope_set_metadata_double")
      import
      character(kind=c_char), intent(in) :: key(*)
      real(c_double), value :: value
    end subroutine

    subroutine c_set_metadata_bool(key, value) bind(c, name="perfscope_set_metadata_bool")
      import
      character(kind=c_char), intent(in) :: key(*)
      logical(c_bool), value :: value
    end subroutine

    subroutine c_set_metadata_string(key, value) bind(c, name="perfscope_set_metadata_string")
      import
      character(kind=c_char), intent(in) :: key(*), value(*)
    end subroutine

    subroutine perfscope_reset() bind(c)
    end subroutine

    logical(c_bool) function c_flush() bind(c, name="perfscope_flush")
      import
    end function
  end interface

contains

  subroutine perfscope_begin_region(name)
    character(*), intent(in) :: name
    call c_begin_region_n(name, len_trim(name, c_size_t))
  end subroutine

  subroutine perfscope_end_region(name)
    character(*), intent(in) :: name
    call c_end_region_n(name, len_trim(name, c_size_t))
  end subroutine

  subroutine perfscope_flush(written)
    logical, intent(out), optional :: written
    logical :: all_written
    all_written = c_flush()
    if (present(written)) written = all_written
  end subroutine

  subroutine set_int32(key, value)
    character(*), intent(in) :: key
    integer(c_int32_t), intent(in) :: value
    call c_set_metadata_int(terminated(key), int(value, c_int64_t))
  end subroutine

  subroutine set_int64(key, value)
    character(*), intent(in) :: key
    integer(c_int64_t), intent(in) :: value
    call c_set_metadata_int(terminated(key), value)
  end subroutine

  subroutine set_float(key, value)
    character(*), intent(in) :: key
    real(c_float), intent(in) :: value
    call c_set_metadata_double(terminated(key), real(value, c_double))
  end subroutine

  subroutine set_double(key, value)
    character(*), intent(in) :: key
    real(c_double), intent(in) :: value
    call c_set_metadata_double(terminated(key), value)
  end subroutine

  subroutine set_logical(key, value)
    character(*), intent(in) :: key
    logical, intent(in) :: value
    call c_set_metadata_bool(terminated(key), logical(value, c_bool))
  end subroutine

  subroutine set_string(key, value)
    character(*), intent(in) :: key
    character(*), intent(in) :: value
    call c_set_metadata_string(terminated(key), terminated(value))
  end subroutine

  pure function terminated(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: terminated
    terminated = trim(text)//c_null_char
  end function

end module
