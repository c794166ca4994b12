# @summary Prepares a host for Sluice, and applies the cluster's configuration. Sluice must be installed.
#
# @param roles What this host is.
# @param user A system user for SlurmUser, as NAME or NAME:UID.
# @param controller The address that a node or login host joins.
# @param token_file A file on this host with the token for that.
# @param config A slurm.conf on this host, or its folder, to apply. Set it on one host only.
# @param prune Whether that removes the accounts, QOS and reservations that are not declared.
# @param manage_services Whether to keep the daemons running.
# @param root Where the host's files are, if it is an image.
# @param path Where to look for Sluice's programs.
class sluice (
  Array[Enum['client', 'controller', 'node', 'login'], 1] $roles           = ['client'],
  Optional[String[1]]                                     $user            = undef,
  Optional[String[1]]                                     $controller      = undef,
  Optional[String[1]]                                     $token_file      = undef,
  Optional[String[1]]                                     $config          = undef,
  Boolean                                                 $prune           = false,
  Boolean                                                 $manage_services = true,
  String[1]                                               $root            = '/',
  Array[String[1]]                                        $path            = ['/usr/local/bin', '/usr/bin'],
) {
  $options = { '--root' => $root, '--user' => $user, '--join' => $controller, '--token-file' => $token_file }
  $setup = ['sluice', 'setup'] + $roles + $options.filter |$name, $value| { $value =~ NotUndef }.convert_to(Array).flatten

  exec { 'sluice setup':
    command => $setup,
    unless  => [$setup + '--dry-run'],
    path    => $path,
  }

  $wanted = {
    'sluice-controller' => 'controller' in $roles,
    'sluice-node'       => 'node' in $roles or ('login' in $roles and !('controller' in $roles)),
  }
  $services = $wanted.filter |$name, $is_wanted| { $is_wanted and $manage_services }.keys

  service { $services:
    ensure  => running,
    require => Exec['sluice setup'],
  }

  if $config {
    $words = if $prune { ['--prune', $config] } else { [$config] }

    # A controller that has just been started needs a moment.
    exec { 'sluice apply':
      command   => ['sluice', 'apply', '--message', 'Puppet'] + $words,
      unless    => [['sluice', 'plan'] + $words],
      path      => $path,
      logoutput => true,
      tries     => 3,
      try_sleep => 2,
      require   => [Exec['sluice setup'], Service[$services]],
    }
  }
}
