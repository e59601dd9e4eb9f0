#pragma once

#include "cli/output/json_values.h"
