#pragma once

#include "cli/json.h"
