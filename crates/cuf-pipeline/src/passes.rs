//! Every pass of cufkit. A new one needs only a line here.

use cuf_ir::AnyPass;

pub(crate) type Maker = Box<dyn Fn() -> Box<dyn AnyPass> + Send + Sync>;

pub(crate) fn maker(pass: impl AnyPass + Clone + Send + Sync + 'static) -> Maker {
    Box::new(move || Box::new(pass.clone()))
}

/// Their order only breaks ties.
pub(crate) fn standard() -> Vec<Maker> {
    vec![
        maker(cuf_lowering::DropUnusedImports),
        maker(cuf_lowering::CheckDeviceCalls),
        maker(cuf_lowering::RecordInterfaces),
        maker(cuf_lowering::RestoreLowerBounds),
        maker(cuf_lowering::MarkKernelEnds),
        maker(cuf_lowering::DropInitialisation),
        maker(cuf_lowering::AwaitManagedData),
        maker(cuf_lowering::FetchDeviceOperands),
        maker(cuf_lowering::ExpandReductions),
        maker(cuf_lowering::PlaceAssignments),
        maker(cuf_lowering::PlaceExpressionArguments),
        maker(cuf_lowering::CheckSubscripts),
        maker(cuf_lowering::FoldOnDevice),
        maker(cuf_lowering::LayOutSharedMemory),
        maker(cuf_lowering::LowerAllocations),
        maker(cuf_lowering::LowerHlfir::default()),
        maker(cuf_lowering::LowerHostCode::default()),
        maker(cuf_lowering::LowerLaunchesToCalls),
        maker(cuf_lowering::MarkOutlinedLaunches),
        maker(cuf_lowering::OutlineKernelLoops::default()),
        maker(cuf_lowering::PlaceDeviceProcedures::default()),
        maker(cuf_lowering::PlacePrivateCopies),
        maker(cuf_lowering::ReadThreadVariables),
        maker(cuf_lowering::ShareHostVariables),
        maker(cuf_lowering::StageKernelArguments),
        maker(cuf_lowering::VerifyDevice),
        maker(cuf_device_global::CloneDeviceGlobals),
        maker(cuf_constructor::AddConstructor::default()),
        maker(cuf_constructor::LowerRegistration::default()),
        maker(cuf_constructor::AddOffloadWrapper::default()),
        maker(cuf_lowering::CheckElements),
        maker(cuf_lowering::SetTarget::default()),
        maker(cuf_lowering::MendIntrinsics),
        maker(cuf_lowering::CheckRecords),
        maker(cuf_lowering::UseOwnTypes),
        maker(cuf_lowering::FreeByAllocator),
        maker(cuf_lowering::LightenAssignments),
        maker(cuf_lowering::PointAtManagedVariables),
        maker(cuf_lowering::CallBuiltins),
        maker(cuf_lowering::ExtractDevice),
        maker(cuf_lowering::ExtractHost),
    ]
}
