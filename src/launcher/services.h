/* What ranks ask of the supervisor once they run. Each request comes with one parcel. */
#pragma once

#include "launcher/offer.h"
#include "launcher/plan.h"

/* Spawned ranks' output is treated as this plan says. */
void services_start(const struct plan *plan);

void serve_spawn(struct request *request);

/* Keeps the parcel at the request's key, until it is withdrawn or the supervisor ends. */
void serve_publish(struct request *request);
