/* common/scene/revision.h: which renderer made a pixel. */
#pragma once

/* Raise this with any change that alters a tile's bits. One image is never made of two revisions. */
enum { RT_RENDERER_REVISION = 3 };
