; A loop that looks at volatile data does not poll it, if a count of its own ends the loop. Here some turns are skipped.
; RUN: cufc --thread-loops %s | FileCheck %s

; CHECK: define internal i32 @skips_in_inner_loop.block(
define void @skips_in_inner_loop(ptr %a, ptr %b, i32 %n) {
entry:
  br label %outer
outer:
  %start = phi i32 [ 0, %entry ], [ %turn, %join ]
  br label %skipping
skipping:
  %before = phi i32 [ %start, %outer ], [ %turn, %skipping ]
  %turn = add i32 %before, 1
  %rest = srem i32 %turn, %n
  %is_skipped = icmp ne i32 %rest, 0
  br i1 %is_skipped, label %skipping, label %look
look:
  %flag = load volatile i32, ptr %a
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %seen, label %join
seen:
  store volatile i32 %turn, ptr %b
  br label %join
join:
  %is_done = icmp sgt i32 %turn, 1000
  br i1 %is_done, label %end, label %outer
end:
  ret void
}

; CHECK: define internal i32 @skips_to_latch.block(
define void @skips_to_latch(ptr %a, ptr %b, i32 %n) {
entry:
  br label %again
again:
  %before = phi i32 [ 0, %entry ], [ %turn, %latch ]
  %turn = add i32 %before, 1
  %rest = srem i32 %turn, %n
  %is_skipped = icmp ne i32 %rest, 0
  br i1 %is_skipped, label %latch, label %look
look:
  %flag = load volatile i32, ptr %a
  %is_done = icmp sgt i32 %turn, 1000
  br i1 %is_done, label %end, label %latch
latch:
  store volatile i32 %turn, ptr %b
  br label %again
end:
  ret void
}
