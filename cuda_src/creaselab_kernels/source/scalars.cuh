// Arithmetic on one float or double, under the names that packs and duals share.
#pragma once

DEVICE float reciprocal(float a) { return 1 / a; }
DEVICE double reciprocal(double a) { return 1 / a; }
DEVICE float square_root(float a) { return sqrtf(a); }
DEVICE double square_root(double a) { return sqrt(a); }
DEVICE float larger(float a, float b) { return a > b ? a : b; }
DEVICE double larger(double a, double b) { return a > b ? a : b; }
DEVICE float smaller(float a, float b) { return a < b ? a : b; }
DEVICE double smaller(double a, double b) { return a < b ? a : b; }
