; The threads' copies of a value that they agree on are merged bit by bit, so none may be fused or reordered.
; RUN: cufc --thread-loops %s | FileCheck %s

; CHECK-LABEL: define void @scale.round0(
; CHECK:       %[[PRODUCT:.*]] = fmul float
; CHECK:       fsub float %[[PRODUCT]]
; CHECK-LABEL: define void @scale.round1(
; CHECK:       fmul contract float
define void @scale(ptr %a, float %p, float %q) {
  %product = fmul contract float %p, %q
  %difference = fsub contract float %product, %q
  %factor = fdiv fast float %difference, %p
  call void @__cufkit_barrier()
  %thread = call i32 @__cufkit_tid_x()
  %own = getelementptr float, ptr %a, i32 %thread
  %value = load float, ptr %own
  %scaled = fmul contract float %value, %factor
  store float %scaled, ptr %own
  ret void
}

declare i32 @__cufkit_tid_x()
declare void @__cufkit_barrier()
