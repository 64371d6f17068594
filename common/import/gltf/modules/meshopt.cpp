#include "common/import/gltf/modules/meshopt.h"

#include <meshoptimizer.h>

extern "C" const meshopt_module rt_module = {
    {meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence},
    {nullptr, meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp},
};
