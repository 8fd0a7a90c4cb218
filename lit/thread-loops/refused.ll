; These are left to the reference engine, and get no driver.
; RUN: cufc --thread-loops %s | FileCheck %s --implicit-check-not=.round0 --implicit-check-not=.block

; A thread that polls would keep the one that it waits for from running.
; CHECK: define void @polls(
define void @polls(ptr %a) {
  br label %again
again:
  %flag = load volatile i32, ptr %a
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %end, label %again
end:
  ret void
}

; The same, though its count is what ends the loop.
; CHECK: define void @counts_signals(
define void @counts_signals(ptr %a) {
entry:
  br label %again
again:
  %count = phi i32 [ 0, %entry ], [ %next, %join ]
  %flag = load volatile i32, ptr %a
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %seen, label %join
seen:
  store volatile i32 0, ptr %a
  %more = add i32 %count, 1
  br label %join
join:
  %next = phi i32 [ %count, %again ], [ %more, %seen ]
  %is_done = icmp eq i32 %next, 100
  br i1 %is_done, label %end, label %again
end:
  ret void
}

; A barrier in a cycle that has two ways in.
; CHECK: define void @tangled(
define void @tangled(ptr %a, i1 %start) {
  br i1 %start, label %one, label %other
one:
  call void @__cufkit_barrier()
  %goes = load i1, ptr %a
  br i1 %goes, label %other, label %end
other:
  call void @__cufkit_fence_device()
  br label %one
end:
  ret void
}

declare void @__cufkit_barrier()
declare void @__cufkit_fence_device()
