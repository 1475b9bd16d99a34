/* The types of number in glTF's binary data, by the codes that it takes from OpenGL. */
#ifndef TOOLS_IMPORT_GLTF_COMPONENT_H
#define TOOLS_IMPORT_GLTF_COMPONENT_H

typedef enum gltf_component {
    GLTF_NO_COMPONENT = 0,
    GLTF_INT8 = 5120,
    GLTF_UINT8 = 5121,
    GLTF_INT16 = 5122,
    GLTF_UINT16 = 5123,
    GLTF_INT32 = 5124,
    GLTF_UINT32 = 5125,
    GLTF_FLOAT = 5126,
    GLTF_DOUBLE = 5130,
} gltf_component;

#endif
