! Times rows of work, and prints the name, the seconds and a checksum of each. rows.h is its twin.
module rows
  use cudafor
  implicit none
  integer, parameter, private :: rounds = 10
  integer, private :: done = 0
  integer(8), private :: started
  real(8), private :: best = huge(1d0)
contains
  ! The clock is read after each batch, so the host may run ahead of the device within one.
  logical function repeating(batch)
    integer, intent(in) :: batch
    integer(8) :: now, rate
    if (mod(done, batch) == 0) then
      if (cudaGetLastError() /= cudaSuccess) error stop 'a launch failed'
      if (cudaDeviceSynchronize() /= cudaSuccess) error stop 'a kernel failed'
      call system_clock(now, rate)
      if (done > 0) best = min(best, real(now - started, 8) / rate / batch)
      started = now
    end if
    repeating = done < batch * rounds
    done = done + 1
  end function

  ! The weights make an element in the wrong place count.
  subroutine report(name, results)
    character(*), intent(in) :: name
    real(8), intent(in) :: results(:)
    real(8) :: checksum
    integer :: i
    checksum = 0
    do i = 1, size(results)
      checksum = checksum + mod(i, 13) * results(i)
    end do
    print '(a, 2es20.10)', name, best, checksum
    done = 0
    best = huge(1d0)
  end subroutine

  function pattern(n) result(values)
    integer, intent(in) :: n
    real(8), allocatable :: values(:)
    integer :: i
    allocate (values(n))
    do i = 1, n
      values(i) = 0.25d0 + mod(int(i, 8)**2, 1021_8) / 2048d0
    end do
  end function
end module
