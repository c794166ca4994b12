# For a Prometheus on the controller's host, with RestListen=http://127.0.0.1:6820 in slurm.conf.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: sluice
    static_configs:
      - targets: ["127.0.0.1:6820"]
    # From another host, or with PrivateData, use HTTPS and the token of a user in MetricsAuthUsers:
    #   scontrol token username=prometheus lifespan=31536000 | cut -d= -f2 >/etc/prometheus/sluice.token
    # scheme: https
    # authorization:
    #   credentials_file: /etc/prometheus/sluice.token
