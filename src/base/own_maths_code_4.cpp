#include "base/own_maths_code.h"

namespace skein {

constinit const OwnCode<FourLanes> kOwnCode4 = own_code<FourLanes>();

}  // namespace skein
