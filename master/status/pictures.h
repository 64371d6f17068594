/* master/status/pictures.h: the routes that answer with a picture. */
#pragma once

#include "master/status/exchange.h"

void pictures_serve_image(struct exchange *exchange);
void pictures_serve_preview(struct exchange *exchange);
