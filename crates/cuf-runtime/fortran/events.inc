! Events: the declarations.
integer, parameter :: cudaEventDefault = 0
integer, parameter :: cudaEventBlockingSync = 1
integer, parameter :: cudaEventDisableTiming = 2
integer, parameter :: cudaEventInterprocess = 4

type, bind(c) :: cudaEvent
  integer(c_int64_t), private :: handle
end type

interface
  integer(c_int) function cudaEventCreateWithFlags(event, flags) &
      bind(c, name="cufkitEventCreateWithFlags")
    import :: c_int, cudaEvent
    type(cudaEvent), intent(out) :: event
    integer(c_int), value :: flags
  end function

  integer(c_int) function cudaEventQuery(event) bind(c, name="cufkitEventQuery")
    import :: c_int, cudaEvent
    type(cudaEvent), intent(in) :: event
  end function

  integer(c_int) function cudaEventSynchronize(event) bind(c, name="cufkitEventSynchronize")
    import :: c_int, cudaEvent
    type(cudaEvent), intent(in) :: event
  end function

  integer(c_int) function cudaEventDestroy(event) bind(c, name="cufkitEventDestroy")
    import :: c_int, cudaEvent
    type(cudaEvent), intent(in) :: event
  end function

  integer(c_int) function cudaEventElapsedTime(time, start, end) &
      bind(c, name="cufkitEventElapsedTime")
    import :: c_int, c_float, cudaEvent
    real(c_float), intent(out) :: time
    type(cudaEvent), intent(in) :: start, end
  end function
end interface

interface cudaEventRecord
  integer(c_int) function record_event(event, stream) bind(c, name="cufkitEventRecord")
    import :: c_int, c_int64_t, cudaEvent
    type(cudaEvent), intent(in) :: event
    integer(c_int64_t), value :: stream
  end function
  module procedure record_event_i4
end interface

interface cudaStreamWaitEvent
  integer(c_int) function await_event(stream, event, flags) bind(c, name="cufkitStreamWaitEvent")
    import :: c_int, c_int64_t, cudaEvent
    integer(c_int64_t), value :: stream
    type(cudaEvent), intent(in) :: event
    integer(c_int), value :: flags
  end function
  module procedure await_event_i4
end interface

private :: record_event, record_event_i4, await_event, await_event_i4
