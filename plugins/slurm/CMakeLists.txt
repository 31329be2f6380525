bnnopt_add_plugin(slurm)
