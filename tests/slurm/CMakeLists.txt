bnnopt_test_needs(slurm)
bnnopt_add_test(slurm bnnopt::slurm)
