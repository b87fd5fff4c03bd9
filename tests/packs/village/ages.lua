local sk = require "skein"
return { first = sk.read_csv("ages.csv")[1].age }
