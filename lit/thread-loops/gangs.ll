; A round with a loop of its own gets a gang for each width of vectors, and the driver picks one as it runs.
; RUN: cufc --thread-loops %s > %t
; RUN: FileCheck %s < %t
; RUN: FileCheck %s --check-prefix=LOCALS < %t
; RUN: FileCheck %s --check-prefix=WORDS < %t

; No call sees the driver's own words. Left in memory, they would get the bits of a vectorised round's last lane alone.
; WORDS-LABEL: define internal i32 @pulls.block(
; WORDS:       memcpy{{.*}}(ptr align 1 %[[LENT_BEFORE:[0-9]+]], ptr align 1 %[[BEFORE:[0-9]+]],
; WORDS-NEXT:  memcpy{{.*}}(ptr align 1 %[[LENT_AFTER:[0-9]+]], ptr align 1 %[[AFTER:[0-9]+]],
; WORDS:       @pulls.round0.gang16({{.*}}, ptr null, ptr %{{[0-9]+}}, ptr %[[LENT_BEFORE]], ptr %[[LENT_AFTER]], i64
; WORDS:       memcpy{{.*}}(ptr align 1 %[[AFTER]], ptr align 1 %[[LENT_AFTER]],
; WORDS:       @pulls.round0({{.*}} %[[BEFORE]], ptr %[[AFTER]], i64

; What the lanes agree on stays a scalar. An idle lane's reals start each turn anew, and it divides by 1.
; Nothing is fused that one thread would not fuse.
; CHECK-LABEL: define internal void @pulls.round0.gang16(
; CHECK:       load float, ptr
; CHECK:       fmul <16 x float>
; CHECK:       fadd <16 x float>
; CHECK:       %[[DIVISOR:.*]] = select <16 x i1> %{{.*}}, <16 x i32> %{{.*}}, <16 x i32> splat (i32 1)
; CHECK:       {{[su]}}div <16 x i32> {{.*}}, %[[DIVISOR]]
; CHECK:       call void @llvm.masked.scatter.v16i32
; CHECK:       select <16 x i1> %{{.*}}, <16 x float>
; CHECK-LABEL: define internal void @pulls.round0.gang8(
; CHECK-LABEL: define internal i32 @pulls.block(
; CHECK:       call i32 @__cufkit_vector_bits()
; CHECK:       call void @pulls.round0.gang16(
; CHECK:       call void @pulls.round0.gang8(
; CHECK:       call void @pulls.round0(
define void @pulls(ptr %masses, ptr %results, i32 %n) {
entry:
  %thread = call i32 @__cufkit_tid_x()
  %start = sitofp i32 %thread to float
  br label %again
again:
  %turn = phi i32 [ 0, %entry ], [ %next, %again ]
  %before = phi float [ %start, %entry ], [ %after, %again ]
  %place = getelementptr float, ptr %masses, i32 %turn
  %mass = load float, ptr %place
  %product = fmul contract float %before, %mass
  %after = fadd contract float %product, %start
  %next = add i32 %turn, 1
  %goes_on = icmp slt i32 %next, %n
  br i1 %goes_on, label %again, label %end
end:
  %whole = fptosi float %after to i32
  %share = sdiv i32 %n, %whole
  %own = getelementptr i32, ptr %results, i32 %thread
  store i32 %share, ptr %own
  ret void
}

; One for the kernel's own processor needs no test, and may fuse. An element that all lanes name in a local array is a vector.
; LOCALS-LABEL: define internal void @history.round0.gang8(
; LOCALS-NOT:   masked
; LOCALS:       fmul contract <8 x float>
; LOCALS-NOT:   masked
; LOCALS:       %[[OLD:.*]] = load <8 x float>, ptr %[[PLACE:.*]], align 4
; LOCALS-NEXT:  %[[NEW:.*]] = select <8 x i1> %{{.*}}, <8 x float> %{{.*}}, <8 x float> %[[OLD]]
; LOCALS-NEXT:  store <8 x float> %[[NEW]], ptr %[[PLACE]], align 4
; LOCALS-LABEL: define internal i32 @history.block(
; LOCALS-NOT:   vector_bits
; LOCALS:       call void @history.round0.gang8(
define void @history(ptr %results, i32 %n, i32 %wanted) "target-cpu"="x86-64-v3" {
entry:
  %values = alloca [100 x float]
  %thread = call i32 @__cufkit_tid_x()
  %start = sitofp i32 %thread to float
  br label %again
again:
  %turn = phi i32 [ 0, %entry ], [ %next, %again ]
  %before = phi float [ %start, %entry ], [ %after, %again ]
  %after = fmul contract float %before, %start
  %place = getelementptr float, ptr %values, i32 %turn
  store float %after, ptr %place
  %next = add i32 %turn, 1
  %goes_on = icmp slt i32 %next, %n
  br i1 %goes_on, label %again, label %end
end:
  %chosen = getelementptr float, ptr %values, i32 %wanted
  %value = load float, ptr %chosen
  %own = getelementptr float, ptr %results, i32 %thread
  store float %value, ptr %own
  ret void
}

declare i32 @__cufkit_tid_x()
