gaps: []
