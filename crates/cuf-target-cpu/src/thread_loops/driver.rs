//! The function that runs a block, round by round.

use cuf_abi::builtins;
use cuf_abi::cpu::MAX_BLOCK_THREADS;
use cuf_llvm_ir::inkwell::IntPredicate;
use cuf_llvm_ir::inkwell::attributes::AttributeLoc;
use cuf_llvm_ir::inkwell::basic_block::BasicBlock;
use cuf_llvm_ir::inkwell::module::Linkage;
use cuf_llvm_ir::inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use cuf_llvm_ir::{Code, Cursor, Node, kernels, node};

use super::body::{self, BLOCK_SIZE};
use super::frame::{self, Frame, WORD_BYTES};
use super::fusion::Multiplier;
use super::rows::{Block, Round, Rows, Stage};
use super::service::Server;
use super::tallies;
use crate::entry;

/// The first dimension's stride follows a descriptor's header, its lower bound and its extent.
const FIRST_STRIDE_OFFSET: u64 = 40;

const SUFFIX: &str = "block";

/// The kernel's `run_block`, if it has one.
pub(crate) fn driver_of<'c>(
    code: Code<'c>,
    kernel: FunctionValue<'c>,
) -> Option<FunctionValue<'c>> {
    code.get_function(&entry::derived_name(kernel, SUFFIX))
}

fn declare<'c>(code: Code<'c>, kernel: FunctionValue<'c>, suffix: &str) -> FunctionValue<'c> {
    let (pointer, count) = (code.pointer(), code.integer_type(32));
    let driver =
        code.declare(&entry::derived_name(kernel, suffix), &[pointer, pointer, count], Some(count));
    driver.set_linkage(Linkage::Internal);
    kernels::share_processor(kernel, driver);
    // A row is mostly a multiple of 16 threads, and its data is near.
    let (place, width) = (AttributeLoc::Function, "prefer-vector-width");
    let widest = code.context().create_string_attribute(width, "512");
    driver.add_attribute(place, kernel.get_string_attribute(place, width).unwrap_or(widest));
    driver
}

/// `rounds` has one for each place. Arrays with gaps in their first dimension go to a second driver,
/// which is not vectorised, so that the first knows that there are none.
pub(super) fn define<'c>(
    code: Code<'c>,
    kernel: FunctionValue<'c>,
    rounds: &[Round<'c>],
    frame: &Frame,
    multiplier: Option<Multiplier>,
    is_checked: bool,
) {
    let driver = Driver { code, kernel, rounds, frame, multiplier };
    if is_checked {
        return driver.write(declare(code, kernel, SUFFIX), Strides::Checked);
    }
    let (usual, has_strides) = (
        declare(code, kernel, SUFFIX),
        kernels::parameters(kernel).iter().any(|it| it.element_bytes.is_some()),
    );
    let strided = has_strides.then(|| declare(code, kernel, "strided"));
    driver.write(usual, Strides::Unit { otherwise: strided });
    strided.into_iter().for_each(|it| driver.write(it, Strides::Any));
}

#[derive(Clone, Copy)]
enum Strides<'c> {
    Unit {
        otherwise: Option<FunctionValue<'c>>,
    },
    Any,
    /// Any, and in the order that the checks ask for.
    Checked,
}

struct Driver<'a, 'c> {
    code: Code<'c>,
    kernel: FunctionValue<'c>,
    rounds: &'a [Round<'c>],
    frame: &'a Frame,
    multiplier: Option<Multiplier>,
}

impl<'c> Driver<'_, 'c> {
    fn write(&self, driver: FunctionValue<'c>, strides: Strides<'c>) {
        let &Self { code, kernel, rounds, frame, multiplier } = self;
        let [launch, addresses, offered] = node::parameters(driver)[..] else { unreachable!() };
        let cursor = &Cursor::defining(driver);
        let storage = cursor.aligned_slot(code.bytes_type(frame.bytes), frame::ALIGNMENT);
        let words = |bytes| cursor.aligned_slot(code.bytes_type(bytes), WORD_BYTES);
        let [before, after, lent @ ..] = [frame.word_bytes(); 4].map(words);
        let span = words(tallies::SPAN_BYTES);
        let (first_thread, is_whole) =
            (cursor.alloca(code.integer_type(64)), cursor.alloca(code.integer_type(1)));
        let stage = matches!(strides, Strides::Checked).then(|| Stage::new(code, cursor));
        let server = Server::new(code, cursor, frame);
        let arguments = entry::unpack(code, cursor, kernel, addresses);
        if let Strides::Unit { otherwise: Some(other) } = strides {
            let passing = Cursor::at_end(cursor.new_block("strided"));
            passing.return_value(passing.call_apart(other, &[launch, addresses, offered]));
            require_unit_strides(code, cursor, kernel, &arguments, passing.block());
        }

        let (registers, size) = read_block(code, cursor, launch);
        // A function that was not inlined reads the block's registers from the device library.
        if rounds.iter().any(|round| round.has_calls) {
            cursor.call_builtin(code, builtins::ENTER_BLOCK, &[launch]);
        }
        let blocks = blocks_to_fuse(code, cursor, multiplier, size[0], offered);
        let width =
            cursor.resize(cursor.exact(Opcode::Mul, blocks, size[0]), code.integer_type(64));
        let trailing = [registers, arguments].concat();
        let block = Block {
            span,
            frame: storage,
            before,
            after,
            lent: (lent, frame.word_bytes()),
            trailing,
            size,
            width,
            first_thread,
            is_whole,
        };

        server.begin(&block);
        let starts = Vec::from_iter(
            (0..rounds.len()).map(|place| cursor.new_block(&format!("round{place}"))),
        );
        let serve = cursor.new_block("serve");
        cursor.branch(starts[0]);
        cursor.move_to(serve);
        let is_alone = server.choose(&block, &starts[1..]);
        cursor.return_value(blocks);

        for (place, round) in rounds.iter().enumerate() {
            cursor.move_to(starts[place]);
            let present = place.checked_sub(1).and_then(|stop| server.open(&block, stop, is_alone));
            let rows = Rows::new(code, cursor, &block, round, present);
            rows.tallied(|| match strides {
                Strides::Any => rows.run_plainly(),
                Strides::Checked => {
                    let follows_barrier = code.integer(1, (place > 0).into());
                    let is_backwards =
                        cursor.call_builtin(code, builtins::CHECK_ROUND, &[follows_barrier]);
                    stage.into_iter().for_each(|stage| rows.run_checked(is_backwards, stage));
                }
                Strides::Unit { .. } => {
                    let done = cursor.new_block("");
                    (frame.places() > 1).then(|| rows.run_if_whole(done));
                    rows.run();
                    cursor.enter(done);
                    rows.fetch_next_block();
                }
            });
            cursor.branch(serve);
        }
    }
}

fn require_unit_strides<'c>(
    code: Code<'c>,
    cursor: &Cursor<'c>,
    kernel: FunctionValue<'c>,
    arguments: &[Node<'c>],
    otherwise: BasicBlock<'c>,
) {
    for (parameter, &descriptor) in kernels::parameters(kernel).into_iter().zip(arguments) {
        let Some(bytes) = parameter.element_bytes.map(|bytes| code.integer(64, bytes)) else {
            continue;
        };
        let stride = cursor.offset(descriptor, FIRST_STRIDE_OFFSET);
        cursor.require(
            cursor.compare(IntPredicate::EQ, cursor.load(bytes.ty(), stride), bytes),
            otherwise,
        );
        cursor.store(bytes, stride);
    }
}

/// Answers the block's registers, and among them its size.
fn read_block<'c>(
    code: Code<'c>,
    cursor: &Cursor<'c>,
    block: Node<'c>,
) -> (Vec<Node<'c>>, [Node<'c>; 3]) {
    let sizes =
        [1, MAX_BLOCK_THREADS + 1].map(|bound| code.integer(32, bound.into()).value().into());
    let (mut all, mut size) = (Vec::new(), Vec::new());
    for (register, offset) in body::block_registers() {
        let ty = code.signature_of(&register).get_return_type().expect("a register has a value");
        let value = cursor.load(ty, cursor.offset(block, offset as u64));
        if BLOCK_SIZE.contains(&register) {
            value.set_metadata("range", code.context().metadata_node(&sizes));
            size.push(value);
        }
        all.push(value);
    }
    (all, [size[0], size[1], size[2]])
}

/// How many of the `offered` blocks are run as one row.
fn blocks_to_fuse<'c>(
    code: Code<'c>,
    cursor: &Cursor<'c>,
    multiplier: Option<Multiplier>,
    width: Node<'c>,
    offered: Node<'c>,
) -> Node<'c> {
    let one = code.integer(32, 1);
    match multiplier {
        None => one,
        Some(Multiplier::BlockWidth) => offered,
        Some(Multiplier::Constant(fusing)) => {
            let fuses = cursor.compare(IntPredicate::EQ, width, code.integer(32, fusing as u64));
            cursor.select(fuses, offered, one)
        }
    }
}
