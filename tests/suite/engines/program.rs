//! The data, the procedures and the launches around the generated statements.

use fastrand::Rng;

use super::statements::{Generator, Reach};

/// The last has little but loops in which threads go their own ways.
const KERNELS: usize = 7;
/// The bounds of a loop of three iterations.
const SIZES: &str = "3, 699, 347";
pub const LAUNCHES: usize = KERNELS * SHAPES.len() * 3;

/// Each a grid and a block: whole tiles, odd widths, one thread, and three dimensions.
const SHAPES: [(&str, &str); 6] = [
    ("5,1,1", "64,1,1"),
    ("3,2,1", "16,4,1"),
    ("7,1,2", "37,1,1"),
    ("40,1,1", "1,1,1"),
    ("2,2,1", "5,3,2"),
    ("4,1,1", "32,8,1"),
];

const MODULE: &str = "module m
    use cooperative_groups
    type settings
      integer :: unused, dial
    end type
    type mixed
      integer(8) :: wide
      integer :: words(3)
      integer(2) :: short
      logical(1) :: is_odd
    end type
    integer, parameter :: far = 1000000000
    integer, constant :: limit = 45
    integer, device :: fixed, few(4), plain(2), totals(3), lock, guarded
    integer, device, allocatable :: heap(:)
    real, device :: columns(90, 1024)
    integer, device, target :: cells(1024), dial, dials(3)
    type(settings), device, target :: record
    integer, device, pointer :: cells_pointer(:), dial_pointer, dials_pointer(:), nowhere(:)
    contains
    attributes(device) subroutine mix(to, from)
      integer :: to, from
      to = iand(3 * from + 1, 65535)
    end subroutine
    attributes(device) subroutine put(to, value)
      integer, target :: to
      integer, value :: value
      to = value
    end subroutine
    attributes(device) subroutine wait_and_put(to, value, is_mine)
      integer :: to
      integer, value :: value
      logical, value :: is_mine
      call syncthreads()
      if (is_mine) to = value
    end subroutine
    attributes(device) subroutine put_cell(me, value)
      integer, value :: me, value
      cells(me) = value
    end subroutine
    attributes(device) integer function element(list, number)
      integer :: list(*)
      integer, value :: number
      element = list(number)
    end function
    attributes(device) function steps_to_one(start) result(taken)
      integer, value :: start
      integer :: taken(2)
      taken = [0, start]
      do while (taken(2) > 1)
        if (taken(1) > 9) return
        taken = [taken(1) + 1, merge(taken(2) / 2, 3 * taken(2) + 1, mod(taken(2), 2) == 0)]
      end do
    end function
    attributes(device) integer function place()
      place = (blockIdx%x - 1) * blockDim%x + threadIdx%x
    end function
    attributes(device) integer function passed_on(s, from, to, value)
      integer :: s(*)
      integer, value :: from, to, value
      s(to) = value
      call syncthreads()
      passed_on = s(from)
      call syncthreads()
    end function\n";

const KERNEL_START: &str =
    "(out, pairs, table, cells_dummy, dial_dummy, dials_dummy, record_dummy, n, high, absent)
    integer :: out(*), pairs(2, *), own(4), a, b, u, t, threads, old, row, remote(256)
    pointer(address, remote)
    real(8) :: trail(6)
    integer(1) :: marks(5)
    type(mixed) :: held(2)
    character(16) :: label
    integer, intent(in) :: table(:)
    integer, target :: cells_dummy(:), dial_dummy, dials_dummy(:)
    type(settings), target :: record_dummy
    integer, value :: n, high
    integer, optional :: absent
    integer, shared :: s(256), tally
    integer, shared, volatile :: steps(256)
    i = (blockIdx%x - 1) * blockDim%x + threadIdx%x
    j = (blockIdx%y - 1) * blockDim%y + threadIdx%y
    k = (blockIdx%z - 1) * blockDim%z + threadIdx%z
    me = i + blockDim%x * gridDim%x * (j - 1 + blockDim%y * gridDim%y * (k - 1))
    a = i; b = j; u = iand(n, 7); own = 5
    label = '0123456789ABCDEF'; trail = 2; marks = 1; held(1) = mixed(3, 4, 5, .false.); held(2) = held(1)
    pairs(1, me) = i; pairs(2, me) = pairs(iand(n, 1) + 1, me) + j\n";

const BLOCK_START: &str = "threads = blockDim%x * blockDim%y * blockDim%z
    t = threadIdx%x + blockDim%x * (threadIdx%y - 1 + blockDim%y * (threadIdx%z - 1))
    lane = iand(t - 1, 31); s(t) = -t; steps(t) = t
    call syncthreads()\n";

const KERNEL_END: &str = "out(me) = out(me) + a + 3 * b + own(2) + pairs(1, me) - pairs(2, me)
    out(me) = out(me) + int(trail(3)) + marks(2) + held(1)%words(2) + held(2)%short
    end subroutine\n";

/// Each `target` dummy and each pointer is a module variable under another name. The table has gaps in some launches.
const ARGUMENTS: &str =
    "(out, pairs, table(:700 * gap:gap), cells, dial, dials, record, n, huge(n) - 1100)";

const MAIN_START: &str = "end module
    use cudafor
    use m
    integer, device :: out(1024), pairs(2, 1024), table(1400)
    integer :: gap
    type(dim3) :: grid, block
    table = [(mod(i * i, 251), i = 1, 1400)]
    columns = reshape([(1000. / (mod(i, 977) + 1), i = 1, size(columns))], shape(columns))
    allocate(heap(0:1023))
    fixed = 33; few = [9, 2, 40, 17]; lock = 0
    nullify(nowhere)
    cells_pointer => cells; dial_pointer => dial; dials_pointer => dials\n";

const MAIN_END: &str = "contains
    subroutine reset()
      out = 0; pairs = 1; heap = 2; cells = 3; totals = 0; guarded = 0
      plain = 4; dial = 5; dials = 7; record = settings(0, 9)
    end subroutine
    integer(8) function digest(data, count)
      integer :: count, copy(count)
      integer, device :: data(count)
      copy = data
      digest = sum(copy * [(int(i, 8), i = 1, count)])
    end function
    subroutine show(kernel)
      type(settings) :: copy
      integer :: scalars(2)
      copy = record; scalars(1) = dial; scalars(2) = guarded
      print '(3(a,i0),*(1x,i0))', 'kernel', kernel, ' shape=', number, ' n=', n, digest(out, 1024), &
        digest(heap, 1024), digest(cells, 1024), digest(totals, 3), digest(dials, 3), copy%dial, scalars
    end subroutine
    end\n";

/// Prints a line for each of its [`LAUNCHES`].
pub fn text(seed: u64) -> String {
    let (mut random, mut kernels, mut launches) =
        (Rng::with_seed(seed), String::new(), String::new());
    for number in 0..KERNELS {
        let reach = [Reach::Grid, Reach::Block, Reach::OnlyBlock][number % 3];
        let start = if reach == Reach::Grid { "" } else { BLOCK_START };
        let statements = Generator::kernel(random.fork(), reach, number + 1 == KERNELS);
        let kind = if statements.contains("this_grid") { "grid_global" } else { "global" };
        let (cluster, grid) = match reach {
            _ if statements.contains("this_cluster") => ("cluster_dims(2, 1, 1)", "4"),
            Reach::OnlyBlock => ("", "1"),
            _ => ("", "grid"),
        };
        kernels += &format!(
            "attributes({kind}) {cluster} subroutine kernel{number}{KERNEL_START}{start}{statements}{KERNEL_END}"
        );
        launches += &format!(
            "call reset()\ncall kernel{number}<<<{grid}, block>>>{ARGUMENTS}\ncall show({number})\n"
        );
    }
    let shape = |(number, (grid, block))| {
        format!("case ({number})\ngrid = dim3({grid}); block = dim3({block})\n")
    };
    let (shapes, last) = (String::from_iter((1..).zip(SHAPES).map(shape)), SHAPES.len());
    format!(
        "{MODULE}{kernels}{MAIN_START}do n = {SIZES}
        do number = 1, {last}
        gap = merge(2, 1, mod(n + number, 4) == 0)
        select case (number)\n{shapes}end select\n{launches}end do
        end do\n{MAIN_END}"
    )
}
