from families import (accounts, administration, arrays, cancelling, heterogeneous, limits, listings, placement, sharing,
                      steps, streams, submission, updates, workloads)

# Listings come first, since they show all that a cluster remembers.
FAMILIES = [module.FAMILY for module in (listings, submission, updates, arrays, placement, sharing, steps, streams,
                                         workloads, heterogeneous, cancelling, limits, administration, accounts)]
