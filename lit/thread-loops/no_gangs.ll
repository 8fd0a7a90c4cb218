; RUN: cufc --thread-loops %s | FileCheck %s --implicit-check-not=.gang
; RUN: env CUFKIT_GANGS=always cufc --thread-loops %s \
; RUN:   | FileCheck %s --check-prefix=FORCED --implicit-check-not='@{{locks|calls}}.round0.gang'
; RUN: env CUFKIT_GANGS=yes not cufc --thread-loops %s 2>&1 | FileCheck %s --check-prefix=BAD
; BAD: CUFKIT_GANGS is 'yes', not 'always' or 'never'

; A gang would be slower, as it would gather all that it reads.
; CHECK:  define internal i32 @chases.block(
; FORCED: define internal void @chases.round0.gang16(
define void @chases(ptr %links, ptr %results) {
entry:
  %thread = call i32 @__cufkit_tid_x()
  br label %again
again:
  %here = phi i32 [ %thread, %entry ], [ %third, %again ]
  %at_first = getelementptr i32, ptr %links, i32 %here
  %first = load i32, ptr %at_first
  %at_second = getelementptr i32, ptr %links, i32 %first
  %second = load i32, ptr %at_second
  %at_third = getelementptr i32, ptr %links, i32 %second
  %third = load i32, ptr %at_third
  %goes_on = icmp sgt i32 %third, 0
  br i1 %goes_on, label %again, label %end
end:
  %own = getelementptr i32, ptr %results, i32 %thread
  store i32 %second, ptr %own
  ret void
}

; Or as one lane alone would work.
; CHECK:  define internal i32 @alone.block(
; FORCED: define internal void @alone.round0.gang16(
define void @alone(ptr %results, i32 %n, i32 %chosen) {
entry:
  %thread = call i32 @__cufkit_tid_x()
  %is_chosen = icmp eq i32 %thread, %chosen
  br i1 %is_chosen, label %start, label %end
start:
  %own = getelementptr i64, ptr %results, i32 %thread
  %first = load i64, ptr %own
  %other = zext i32 %thread to i64
  %seed = xor i64 %first, %other
  br label %again
again:
  %turn = phi i32 [ 0, %start ], [ %next, %again ]
  %before = phi i64 [ %seed, %start ], [ %after, %again ]
  %square = mul i64 %before, %before
  %after = xor i64 %square, %seed
  %next = add i32 %turn, 1
  %goes_on = icmp slt i32 %next, %n
  br i1 %goes_on, label %again, label %done
done:
  store i64 %after, ptr %own
  br label %end
end:
  ret void
}

; The lane that got the lock would wait for the others to get it.
; CHECK:  define internal i32 @locks.block(
; FORCED: define internal i32 @locks.block(
define void @locks(ptr %lock) {
entry:
  %thread = call i32 @__cufkit_tid_x()
  br label %again
again:
  %outcome = cmpxchg ptr %lock, i32 -1, i32 %thread seq_cst seq_cst
  %has_it = extractvalue { i32, i1 } %outcome, 1
  br i1 %has_it, label %end, label %again
end:
  %old = atomicrmw xchg ptr %lock, i32 -1 seq_cst
  ret void
}

; The calls of two threads' `print` must not mix.
; CHECK:  define internal i32 @calls.block(
; FORCED: define internal i32 @calls.block(
define void @calls(ptr %statement, i32 %n) {
entry:
  %thread = call i32 @__cufkit_tid_x()
  br label %again
again:
  %turn = phi i32 [ %thread, %entry ], [ %next, %again ]
  %is_written = call i1 @_FortranAioOutputInteger32(ptr %statement, i32 %turn)
  %next = add i32 %turn, 1
  %goes_on = icmp slt i32 %next, %n
  br i1 %goes_on, label %again, label %end
end:
  ret void
}

declare i32 @__cufkit_tid_x()
declare i1 @_FortranAioOutputInteger32(ptr, i32)
