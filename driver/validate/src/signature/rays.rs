//! Ray tracing, ray queries and hit objects.

use spvforge_ir::grammar::{Op, StorageClass as S};

use super::Want::*;
use super::wants::*;
use super::{Signature, Want};

const SCENE: Want = Is(Op::TypeAccelerationStructureKHR);
const QUERY: Want = PointerTo(&Is(Op::TypeRayQueryKHR));
const WHICH: Want = All(&[I32, Constant]);
const HIT: Want = PointerTo(&Either(&[Is(Op::TypeHitObjectNV), Is(Op::TypeHitObjectEXT)]));
const PAYLOAD: Want = All(&[Variable, PointerInto(&[S::RayPayloadKHR, S::IncomingRayPayloadKHR])]);
const CALLABLE_DATA: Want = All(&[Variable, PointerInto(&[S::CallableDataKHR, S::IncomingCallableDataKHR])]);
const ATTRIBUTES: Want = All(&[Variable, PointerInto(&[S::HitObjectAttributeNV, S::HitObjectAttributeEXT])]);

signatures! {
    fn signature(Op);

    TraceRayKHR => ANY, [SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, PAYLOAD];
    ExecuteCallableKHR => ANY, [U32, CALLABLE_DATA];
    ReportIntersectionKHR => BOOL, [F32, U32];
    ConvertUToAccelerationStructureKHR => SCENE, [HANDLE];

    RayQueryInitializeKHR => ANY, [QUERY, SCENE, I32, I32, VEC3, F32, VEC3, F32];
    RayQueryTerminateKHR | RayQueryConfirmIntersectionKHR | RayQueryGenerateIntersectionKHR => ANY, [QUERY, F32];
    RayQueryProceedKHR | RayQueryGetIntersectionFrontFaceKHR | RayQueryGetIntersectionCandidateAABBOpaqueKHR
        | RayQueryIsSphereHitNV | RayQueryIsLSSHitNV => BOOL, [QUERY, WHICH];
    RayQueryGetRayTMinKHR | RayQueryGetIntersectionTKHR | RayQueryGetIntersectionSphereRadiusNV
        | RayQueryGetIntersectionLSSHitValueNV => F32, [QUERY, WHICH];
    RayQueryGetRayFlagsKHR | RayQueryGetIntersectionTypeKHR | RayQueryGetIntersectionInstanceCustomIndexKHR
        | RayQueryGetIntersectionInstanceIdKHR | RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | RayQueryGetIntersectionGeometryIndexKHR | RayQueryGetIntersectionPrimitiveIndexKHR
        | RayQueryGetIntersectionClusterIdNV => I32, [QUERY, WHICH];
    RayQueryGetIntersectionBarycentricsKHR => VEC2, [QUERY, WHICH];
    RayQueryGetIntersectionObjectRayDirectionKHR | RayQueryGetIntersectionObjectRayOriginKHR
        | RayQueryGetWorldRayDirectionKHR | RayQueryGetWorldRayOriginKHR
        | RayQueryGetIntersectionSpherePositionNV => VEC3, [QUERY, WHICH];
    RayQueryGetIntersectionObjectToWorldKHR | RayQueryGetIntersectionWorldToObjectKHR => MAT4X3, [QUERY, WHICH];
    RayQueryGetIntersectionTriangleVertexPositionsKHR => array(&VEC3, 3), [QUERY, WHICH];
    RayQueryGetIntersectionLSSPositionsNV => array(&VEC3, 2), [QUERY, WHICH];
    RayQueryGetIntersectionLSSRadiiNV => array(&F32, 2), [QUERY, WHICH];

    HitObjectIsEmptyNV | HitObjectIsHitNV | HitObjectIsMissNV | HitObjectIsSphereHitNV | HitObjectIsLSSHitNV
        | HitObjectIsEmptyEXT | HitObjectIsHitEXT | HitObjectIsMissEXT => BOOL, [HIT];
    HitObjectGetHitKindNV | HitObjectGetPrimitiveIndexNV | HitObjectGetGeometryIndexNV | HitObjectGetInstanceIdNV
        | HitObjectGetInstanceCustomIndexNV | HitObjectGetShaderBindingTableRecordIndexNV | HitObjectGetClusterIdNV
        | HitObjectGetHitKindEXT | HitObjectGetPrimitiveIndexEXT | HitObjectGetGeometryIndexEXT
        | HitObjectGetInstanceIdEXT | HitObjectGetInstanceCustomIndexEXT | HitObjectGetRayFlagsEXT
        | HitObjectGetShaderBindingTableRecordIndexEXT => I32, [HIT];
    HitObjectGetCurrentTimeNV | HitObjectGetRayTMaxNV | HitObjectGetRayTMinNV | HitObjectGetSphereRadiusNV
        | HitObjectGetCurrentTimeEXT | HitObjectGetRayTMaxEXT | HitObjectGetRayTMinEXT => F32, [HIT];
    HitObjectGetObjectRayOriginNV | HitObjectGetObjectRayDirectionNV | HitObjectGetWorldRayOriginNV
        | HitObjectGetWorldRayDirectionNV | HitObjectGetSpherePositionNV | HitObjectGetObjectRayOriginEXT
        | HitObjectGetObjectRayDirectionEXT | HitObjectGetWorldRayOriginEXT
        | HitObjectGetWorldRayDirectionEXT => VEC3, [HIT];
    HitObjectGetWorldToObjectNV | HitObjectGetObjectToWorldNV | HitObjectGetWorldToObjectEXT
        | HitObjectGetObjectToWorldEXT => MAT4X3, [HIT];
    HitObjectGetShaderRecordBufferHandleNV | HitObjectGetShaderRecordBufferHandleEXT => IVEC2, [HIT];
    HitObjectGetIntersectionTriangleVertexPositionsEXT => array(&VEC3, 3), [HIT];
    HitObjectGetLSSPositionsNV => array(&VEC3, 2), [HIT];
    HitObjectGetLSSRadiiNV => array(&F32, 2), [HIT];
    HitObjectGetAttributesNV | HitObjectGetAttributesEXT => ANY, [HIT, ATTRIBUTES];

    HitObjectRecordEmptyNV | HitObjectRecordEmptyEXT | HitObjectSetShaderBindingTableRecordIndexEXT
        | ReorderThreadWithHitObjectNV | ReorderThreadWithHitObjectEXT => ANY, [HIT, I32, I32];
    ReorderThreadWithHintNV | ReorderThreadWithHintEXT => ANY, [I32, I32];
    HitObjectExecuteShaderNV | HitObjectExecuteShaderEXT | HitObjectReorderExecuteShaderEXT => ANY, [HIT, PAYLOAD, I32, I32];
    HitObjectTraceRayNV | HitObjectTraceRayEXT | HitObjectTraceReorderExecuteEXT
        => ANY, [HIT, SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, PAYLOAD, I32, I32];
    HitObjectTraceRayMotionNV | HitObjectTraceRayMotionEXT | HitObjectTraceMotionReorderExecuteEXT
        => ANY, [HIT, SCENE, I32, I32, I32, I32, I32, VEC3, F32, VEC3, F32, F32, PAYLOAD, I32, I32];
    HitObjectRecordMissNV => ANY, [HIT, U32, VEC3, F32, VEC3, F32];
    HitObjectRecordMissEXT | HitObjectRecordMissMotionEXT => ANY, [HIT, I32, I32, VEC3, F32, VEC3, F32, F32];
    HitObjectRecordHitNV => ANY, [HIT, SCENE, I32, I32, I32, U32, U32, U32, VEC3, F32, VEC3, F32, ATTRIBUTES];
    HitObjectRecordHitWithIndexNV => ANY, [HIT, SCENE, I32, I32, I32, U32, U32, VEC3, F32, VEC3, F32, ATTRIBUTES];
    HitObjectRecordFromQueryEXT => ANY, [HIT, QUERY, I32, ATTRIBUTES];
}
