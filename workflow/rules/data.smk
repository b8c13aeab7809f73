# Jobs are named after the content of their data, so those of a target are planned once its downloads are done.
checkpoint download:
    output:
        touch(download_mark("{data_set}")),
    log:
        str(targets.work / "logs" / "download-{data_set}.log"),
    localrule: True  # a cluster's nodes often cannot reach the internet
    conda:
        ENVIRONMENT
    params:
        folder=lambda wildcards: str(targets.study.root / wildcards.data_set),
        settings=lambda wildcards: targets.study.data.downloads[wildcards.data_set].model_dump_json(),
    shell:
        "python -m motrepro.experiments.fetch {params.folder:q} {params.settings:q} 2>&1 | tee {log:q}"
