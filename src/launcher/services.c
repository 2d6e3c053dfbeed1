#include "launcher/launch.h"

void serve_spawn(struct request *request)
{
    request_refuse(request, "spawning is not built.");
}

void serve_publish(struct request *request)
{
    request_refuse(request, "publishing is not built.");
}
