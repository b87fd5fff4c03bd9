#include "base/own_maths_code.h"

namespace skein {

constinit const OwnCode<TwoLanes> kOwnCode2 = own_code<TwoLanes>();

}  // namespace skein
