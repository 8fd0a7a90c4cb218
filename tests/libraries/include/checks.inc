! Counts failures and goes on, so that one run on a GPU shows them all.
module checks
  implicit none
  integer :: failures = 0
  integer(8), private :: state = 20240229
  ! Says which case a failure is of.
  character(40) :: context = ''
contains
  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (holds) return
    failures = failures + 1
    print '(4a)', 'wrong: ', what, ' ', trim(context)
  end subroutine

  subroutine answers(what, status, due)
    character(*), intent(in) :: what
    integer, intent(in) :: status
    integer, intent(in), optional :: due
    character(20) :: text
    write (text, '(a,i0)') ' answers ', status
    if (present(due)) then
      call expect(what // trim(text), status == due)
    else
      call expect(what // trim(text), status == 0)
    end if
  end subroutine

  ! NVIDIA's libraries take some calls that their manuals forbid. Ours refuse them.
  logical function is_strict()
    use cudafor
    type(cudaDeviceProp) :: properties
    call answers('properties', cudaGetDeviceProperties(properties, 0))
    is_strict = index(properties%name, 'cufkit') > 0
  end function

  subroutine conclude()
    if (failures > 0) error stop
    print '(a)', 'PASS'
  end subroutine

  ! Multiples of 1/1024 between -1 and 1, which every precision holds exactly.
  function seeded(count, is_complex) result(values)
    integer, intent(in) :: count
    logical, intent(in) :: is_complex
    complex(8) :: values(count)
    real(8) :: parts(2)
    integer :: i, part
    do i = 1, count
      do part = 1, 2
        state = modulo(state * 48271, 2147483647_8)
        parts(part) = (modulo(state, 2047_8) - 1023) / 1024d0
      end do
      values(i) = cmplx(parts(1), merge(parts(2), 0d0, is_complex), 8)
    end do
  end function
end module
