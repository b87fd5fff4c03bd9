return { meal = function(food) return food * 0.3 end }
