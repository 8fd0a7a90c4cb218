! The specifics of copies.inc for counts of the kind COUNT_KIND, each named by SPECIFIC.
!
! A stream may take the place of the direction, and may be a plain 0: hence three of each that queues.

integer function SPECIFIC(copy)(dst, src, count, kdir) result(status)
  type(*) :: dst(..), src(..)
  !dir$ ignore_tkr(dm) dst, (dm) src
  integer(COUNT_KIND), intent(in) :: count
  integer, intent(in), optional :: kdir
  status = copy_elements(dst, src, int(count, 8), kdir)
end function

integer function SPECIFIC(queue)(dst, src, count, stream) result(status)
  type(*) :: dst(..), src(..)
  !dir$ ignore_tkr(dm) dst, (dm) src
  integer(COUNT_KIND), intent(in) :: count
  integer(cuda_stream_kind), intent(in), optional :: stream
  status = copy_elements(dst, src, int(count, 8), stream=stream_or_default(stream))
end function

integer function SPECIFIC(queue_directed)(dst, src, count, kdir, stream) result(status)
  type(*) :: dst(..), src(..)
  !dir$ ignore_tkr(dm) dst, (dm) src
  integer(COUNT_KIND), intent(in) :: count
  integer, intent(in) :: kdir
  integer(cuda_stream_kind), intent(in), optional :: stream
  status = copy_elements(dst, src, int(count, 8), kdir, stream_or_default(stream))
end function

integer function SPECIFIC(queue_plain)(dst, src, count, kdir, stream) result(status)
  type(*) :: dst(..), src(..)
  !dir$ ignore_tkr(dm) dst, (dm) src
  integer(COUNT_KIND), intent(in) :: count
  integer, intent(in), optional :: kdir
  integer(4), intent(in) :: stream
  status = copy_elements(dst, src, int(count, 8), kdir, int(stream, 8))
end function

integer function SPECIFIC(copy_2d)(dst, dpitch, src, spitch, width, height, kdir) result(status)
  type(*) :: dst(..), src(..)
  !dir$ ignore_tkr(dm) dst, (dm) src
  integer(COUNT_KIND), intent(in) :: dpitch, spitch, width, height
  integer, intent(in), optional :: kdir
  status = copy_rows(dst, src, int([dpitch, spitch, width, height], 8), kdir)
end function

integer function SPECIFIC(queue_2d)(dst, dpitch, src, spitch, width, height, stream) result(status)
  type(*) :: dst(..), src(..)
  !dir$ ignore_tkr(dm) dst, (dm) src
  integer(COUNT_KIND), intent(in) :: dpitch, spitch, width, height
  integer(cuda_stream_kind), intent(in), optional :: stream
  status = copy_rows(dst, src, int([dpitch, spitch, width, height], 8), stream=stream_or_default(stream))
end function

integer function SPECIFIC(queue_2d_directed)(dst, dpitch, src, spitch, width, height, kdir, stream) result(status)
  type(*) :: dst(..), src(..)
  !dir$ ignore_tkr(dm) dst, (dm) src
  integer(COUNT_KIND), intent(in) :: dpitch, spitch, width, height
  integer, intent(in) :: kdir
  integer(cuda_stream_kind), intent(in), optional :: stream
  status = copy_rows(dst, src, int([dpitch, spitch, width, height], 8), kdir, stream_or_default(stream))
end function

integer function SPECIFIC(queue_2d_plain)(dst, dpitch, src, spitch, width, height, kdir, stream) result(status)
  type(*) :: dst(..), src(..)
  !dir$ ignore_tkr(dm) dst, (dm) src
  integer(COUNT_KIND), intent(in) :: dpitch, spitch, width, height
  integer, intent(in), optional :: kdir
  integer(4), intent(in) :: stream
  status = copy_rows(dst, src, int([dpitch, spitch, width, height], 8), kdir, int(stream, 8))
end function

integer function SPECIFIC(fill)(devptr, value, count) result(status)
  type(*) :: devptr(..), value(..)
  !dir$ ignore_tkr(dm) devptr
  integer(COUNT_KIND), intent(in) :: count
  status = fill_elements(devptr, value, int(count, 8))
end function

#undef COUNT_KIND
#undef SPECIFIC
