; A round's atomic additions to one counter become one, unless the thread may see its own.
; RUN: cufc --thread-loops %s | FileCheck %s

; CHECK-LABEL: define void @count.round0(
; CHECK-NOT:   atomicrmw
; CHECK-LABEL: define void @look.round0(
; CHECK:       atomicrmw add
; CHECK-LABEL: define void @count.round0.settle(
; CHECK:       atomicrmw add
; CHECK-NOT:   @look.round0.settle
define void @count(ptr %total) {
  %thread = call i32 @__cufkit_tid_x()
  %old = atomicrmw add ptr %total, i32 %thread seq_cst
  ret void
}

define void @look(ptr %total, ptr %seen) {
  %old = atomicrmw add ptr %total, i32 1 seq_cst
  %now = load i32, ptr %total
  store i32 %now, ptr %seen
  ret void
}

declare i32 @__cufkit_tid_x()
