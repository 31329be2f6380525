bnnopt_add_plugin(samplers)
