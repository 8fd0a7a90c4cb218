//! Graphs, which are made by capturing a stream.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use cuf_runtime::cuda::{CaptureMode, CaptureState, Graph, GraphExec, Out, Status, Stream};

use super::errors::{answer, call, require};
use super::streams::lane;
use crate::sync::Shared;
use crate::{capture, work};

static GRAPHS: Shared<BTreeMap<Graph, capture::Graph>> = Shared::new(BTreeMap::new());
static INSTANCES: Shared<BTreeMap<GraphExec, capture::Graph>> = Shared::new(BTreeMap::new());

/// Apart from the handles of streams and events, and never reused.
static NEXT: AtomicI64 = AtomicI64::new(0x180_0000_0000);

fn checked(mode: CaptureMode) -> Result<CaptureMode, Status> {
    require(
        (CaptureMode::GLOBAL.0..=CaptureMode::RELAXED.0).contains(&mode.0),
        Status::INVALID_VALUE,
    )
    .map(|()| mode)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamBeginCapture(stream: Stream, mode: CaptureMode) -> Status {
    call(|| capture::begin(lane(stream)?, checked(mode)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamEndCapture(stream: Stream, graph: Out<Graph>) -> Status {
    answer(graph, || {
        let (steps, graph) = (capture::end(lane(stream)?)?, Graph(NEXT.fetch_add(1, Relaxed)));
        GRAPHS.write().insert(graph, steps);
        Ok(graph)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamIsCapturing(stream: Stream, state: Out<CaptureState>) -> Status {
    answer(state, || lane(stream).map(capture::state))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaThreadExchangeStreamCaptureMode(mode: Out<CaptureMode>) -> Status {
    call(|| {
        let mode = mode.ok_or(Status::INVALID_VALUE)?;
        checked(*mode).map(|new| *mode = capture::exchange_mode(new))
    })
}

/// The flags only tune.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphInstantiateWithFlags(
    instance: Out<GraphExec>,
    graph: Graph,
    _flags: usize,
) -> Status {
    answer(instance, || {
        let steps = GRAPHS.read().get(&graph).cloned().ok_or(Status::INVALID_VALUE)?;
        let instance = GraphExec(NEXT.fetch_add(1, Relaxed));
        INSTANCES.write().insert(instance, steps);
        Ok(instance)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphInstantiate(
    instance: Out<GraphExec>,
    graph: Graph,
    flags: usize,
) -> Status {
    // SAFETY: the same contract.
    unsafe { cudaGraphInstantiateWithFlags(instance, graph, flags) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphLaunch(instance: GraphExec, stream: Stream) -> Status {
    call(|| {
        let (lane, steps) =
            (lane(stream)?, INSTANCES.read().get(&instance).cloned().ok_or(Status::INVALID_VALUE)?);
        work::submit_graph(lane, &steps)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphDestroy(graph: Graph) -> Status {
    call(|| GRAPHS.write().remove(&graph).map(drop).ok_or(Status::INVALID_VALUE))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphExecDestroy(instance: GraphExec) -> Status {
    call(|| INSTANCES.write().remove(&instance).map(drop).ok_or(Status::INVALID_VALUE))
}
