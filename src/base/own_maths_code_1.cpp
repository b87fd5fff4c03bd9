#include "base/own_maths_code.h"

namespace skein {

constinit const OwnCode<double> kOwnCode1 = own_code<double>();

}  // namespace skein
