causes: []
