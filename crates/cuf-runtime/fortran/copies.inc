! Copies and fills: the declarations. The specifics are in counted.inc.
integer, parameter :: cudaMemcpyHostToHost = 0
integer, parameter :: cudaMemcpyHostToDevice = 1
integer, parameter :: cudaMemcpyDeviceToHost = 2
integer, parameter :: cudaMemcpyDeviceToDevice = 3
integer, parameter :: cudaMemcpyDefault = 4

interface
  integer(c_int) function copy_elements(dst, src, count, kdir, stream) &
      bind(c, name="cufkitMemcpy")
    import :: c_int, c_int64_t
    type(*) :: dst(..), src(..)
    integer(c_int64_t), value :: count
    integer(c_int), intent(in), optional :: kdir
    integer(c_int64_t), intent(in), optional :: stream
  end function

  integer(c_int) function copy_rows(dst, src, counts, kdir, stream) bind(c, name="cufkitMemcpy2D")
    import :: c_int, c_int64_t
    type(*) :: dst(..), src(..)
    integer(c_int64_t), intent(in) :: counts(4)
    integer(c_int), intent(in), optional :: kdir
    integer(c_int64_t), intent(in), optional :: stream
  end function

  integer(c_int) function fill_elements(devptr, value, count) bind(c, name="cufkitMemset")
    import :: c_int, c_int64_t
    type(*) :: devptr(..), value(..)
    integer(c_int64_t), value :: count
  end function
end interface

private :: copy_elements, copy_rows, fill_elements, stream_or_default

interface cudaMemcpy
  module procedure copy_i4, copy_i8
end interface
private :: copy_i4, copy_i8

interface cudaMemcpyAsync
  module procedure queue_i4, queue_directed_i4, queue_plain_i4
  module procedure queue_i8, queue_directed_i8, queue_plain_i8
end interface
private :: queue_i4, queue_directed_i4, queue_plain_i4
private :: queue_i8, queue_directed_i8, queue_plain_i8

interface cudaMemcpy2D
  module procedure copy_2d_i4, copy_2d_i8
end interface
private :: copy_2d_i4, copy_2d_i8

interface cudaMemcpy2DAsync
  module procedure queue_2d_i4, queue_2d_directed_i4, queue_2d_plain_i4
  module procedure queue_2d_i8, queue_2d_directed_i8, queue_2d_plain_i8
end interface
private :: queue_2d_i4, queue_2d_directed_i4, queue_2d_plain_i4
private :: queue_2d_i8, queue_2d_directed_i8, queue_2d_plain_i8

interface cudaMemset
  module procedure fill_i4, fill_i8
end interface
private :: fill_i4, fill_i8
