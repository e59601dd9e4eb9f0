#pragma once

#include "cli/text.h"
