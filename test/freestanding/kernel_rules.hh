// Included ahead of each file that must also compile for Click's kernel driver.
#pragma once

#if PATHVAL_CHECK_ELEMENT // miniclick's headers stand in for Click's, and may use anything
#include <click/args.hh>
#include <click/config.h>
#include <click/glue.hh>
#include <click/router.hh>
#include <click/timer.hh>
#endif

// Linux defines the first six as macros, and has none of the rest.
#pragma GCC poison min max abs clamp round_up current std float double try throw dynamic_cast typeid
