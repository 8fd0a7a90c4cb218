; A shuffle ends a round. A shift reads at one distance from every thread, and so needs no gather.
; The driver has a part in it only if some threads may be elsewhere.
; RUN: cufc --thread-loops %s | FileCheck %s

; CHECK-LABEL: define void @shifts.round0(
; CHECK-NOT:   @__cufkit_exchange
; CHECK-LABEL: define void @shifts.round1(
; CHECK-NOT:   @__cufkit_exchange
; CHECK:       add {{.*}}i64 %{{.*}}, 3
; CHECK-LABEL: define internal i32 @shifts.block(
; CHECK-NOT:   @__cufkit_answer_exchanges(
; CHECK-LABEL: define internal i32 @some.block(
; CHECK:       call void @__cufkit_answer_exchanges(
define void @shifts(ptr %a) {
  %thread = call i32 @__cufkit_tid_x()
  %own = getelementptr i32, ptr %a, i32 %thread
  %value = load i32, ptr %own
  %moved = call i32 @__cufkit_shuffle_down_i4(i32 %value, i32 3)
  store i32 %moved, ptr %own
  ret void
}

define void @some(ptr %a) {
  %thread = call i32 @__cufkit_tid_x()
  %is_in = icmp slt i32 %thread, 40
  br i1 %is_in, label %shuffle, label %end
shuffle:
  call void @shifts(ptr %a)
  br label %end
end:
  ret void
}

declare i32 @__cufkit_tid_x()
declare i32 @__cufkit_shuffle_down_i4(i32, i32)
