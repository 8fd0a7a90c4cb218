! Devices: the declarations.
#include "properties.inc"

interface
  integer(c_int) function cudaGetDeviceCount(numdev) bind(c, name="cufkitGetDeviceCount")
    import :: c_int
    integer(c_int), intent(out) :: numdev
  end function

  integer(c_int) function cudaGetDevice(devnum) bind(c, name="cufkitGetDevice")
    import :: c_int
    integer(c_int), intent(out) :: devnum
  end function

  integer(c_int) function cudaDriverGetVersion(iversion) bind(c, name="cufkitDriverGetVersion")
    import :: c_int
    integer(c_int), intent(out) :: iversion
  end function

  integer(c_int) function cudaRuntimeGetVersion(iversion) bind(c, name="cufkitRuntimeGetVersion")
    import :: c_int
    integer(c_int), intent(out) :: iversion
  end function

  integer(c_int) function cudaSetDevice(devnum) bind(c, name="cufkitSetDevice")
    import :: c_int
    integer(c_int), value :: devnum
  end function

  integer(c_int) function cudaMemGetInfo(free, total) bind(c, name="cufkitMemGetInfo")
    import :: c_int, c_size_t
    integer(c_size_t), intent(out) :: free, total
  end function

  integer(c_int) function describe_device(prop, devnum) bind(c, name="cufkitGetDeviceProperties")
    import :: c_int
    type(*) :: prop
    integer(c_int), value :: devnum
  end function
end interface

private :: describe_device
