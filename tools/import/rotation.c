#include "tools/import/rotation.h"

#include <math.h>

placement rotation_about(aabb_vec axis, double degrees) {
    double s = sin(degrees * (M_PI / 180));
    double c = cos(degrees * (M_PI / 180));
    if (fmod(degrees, 90) == 0) {
        s = round(s);
        c = round(c);
    }
    double x = axis.x;
    double y = axis.y;
    double z = axis.z;
    double t = 1 - c;
    return (placement){{
        {t * x * x + c, t * x * y - s * z, t * x * z + s * y, 0},
        {t * x * y + s * z, t * y * y + c, t * y * z - s * x, 0},
        {t * x * z - s * y, t * y * z + s * x, t * z * z + c, 0},
    }};
}
