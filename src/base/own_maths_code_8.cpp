#include "base/own_maths_code.h"

namespace skein {

constinit const OwnCode<EightLanes> kOwnCode8 = own_code<EightLanes>();

}  // namespace skein
